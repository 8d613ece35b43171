NVCC = nvcc
NVCCFLAGS = -std=c++17 -O2 -g -lineinfo -m64 --threads 0 -Wno-deprecated-gpu-targets \
    -gencode arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=[sm_90,compute_90] \
    --extended-lambda --expt-relaxed-constexpr --use_fast_math -maxrregcount=32 -Xptxas -v \
    -Xcompiler -Wall,-Wextra --default-stream per-thread -ccbin g++ -I/usr/local/cuda/include

app: main.o devices.o kernels.o libparts.a
	$(NVCC) -o $@ main.o devices.o kernels.o -L. -lparts -lcudart -lcuda
libparts.a: library.o
	$(NVCC) -lib $^ -o $@
%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -MP -dc $< -o $@
%.o: %.cpp
	$(NVCC) $(NVCCFLAGS) -c $<
%.o: %.c
	$(NVCC) $(NVCCFLAGS) -c $<
