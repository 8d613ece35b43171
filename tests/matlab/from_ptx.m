function from_ptx(ptx, cu)
    % The PTX runs, whatever gives its types.
    k = cuemu.CUDAKernel(ptx, cu, 'scale');
    k.ThreadBlockSize = 4;
    setConstantMemory(k, 'weights', single([0 100]));
    fprintf('%s: %s\n', k.EntryPoint, mat2str(feval(k, [1 2; 3 4], 3, 2)));

    k = cuemu.CUDAKernel(ptx, 'int32_T *, float, int, const long long', 'echo');
    fprintf('%s: %s\n', strjoin(k.ArgumentTypes, ', '), mat2str(feval(k, zeros(1, 4), 1, -2, 3)));

    code = strrep(fileread(ptx), 'mul.f32', 'sub.f32');
    k = cuemu.CUDAKernel(code, 'float *x, int n, float factor', 'scale');
    k.ThreadBlockSize = 3;
    setConstantMemory(k, 'weights', single([0 100]));
    fprintf('%s\n', mat2str(feval(k, 1:3, 3, 2)));

    attempt(@() feval(k, 1:2, 3, 2));
    attempt(@() cuemu.CUDAKernel(ptx, 'int *'));
    attempt(@() cuemu.CUDAKernel(ptx, 'int *, int', 'last'));
    attempt(@() cuemu.CUDAKernel('none.ptx', 'int *'));
end

function attempt(action)
    try
        action();
    catch problem
        message = regexprep(strtok(problem.message, char(10)), '/\S*/', '');
        fprintf('%s: %s\n', problem.identifier, message);
    end
end
