# For the SW26010. For the SW26010-Pro:
#   make CC=swgcc HOST=-mhost SLAVE=-mslave HYBRID=-mhybrid MODEL=sw26010pro
CC = sw5cc
HOST = -host
SLAVE = -slave
HYBRID = -hybrid
MODEL = sw26010
QUEUE = q_sw_expr
CFLAGS = -std=gnu99 -O2

microbenchmark: master.o slave.o
	$(CC) $(HYBRID) $^ -o $@

master.o: master.c trial.h
	$(CC) $(HOST) $(CFLAGS) -c $< -o $@

slave.o: slave.c trial.h
	$(CC) $(SLAVE) -msimd $(CFLAGS) -c $< -o $@

# bsub adds lines of its own, which have no commas.
measured.csv: microbenchmark
	bsub -I -b -q $(QUEUE) -n 1 -cgsp 64 -share_size 2048 ./microbenchmark $(MODEL) | grep , > $@
