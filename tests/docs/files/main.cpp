// With solver.cu, stands for the reader's own program of several files.
int solve(int value);

int main()
{
    return solve(6) == 36 ? 0 : 1;
}
