// This limit holds for a whole file.
__constant__ char most[65536], more[1];

// error[launch-config] <<<1, 1>>>(0)
__global__ void reads_constants(int *data, int *unset, int n)
{
    data[0] = most[n] + more[n];
}
