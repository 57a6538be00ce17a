all: axpy.so reduce.so

%.so: %.c
	$(CC) -O2 -Wall $< -o $@ $$(pkg-config --cflags --libs swsim)
