axpy.so: axpy.c
	$(CC) -O2 -Wall $< -o $@ $$(pkg-config --cflags --libs swsim)
