function chunks(source)
    % A script as it is written for parallel.gpu.CUDAKernel, but for the constructor's name.
    device = gpuDevice();
    reset(device);
    k = cuemu.CUDAKernel('chunks.ptx', source, 'beam');
    k.ThreadBlockSize = k.MaxThreadsPerBlock;
    k.GridSize = [2 3 2];
    for total = [2300 3000]
        attempt(@() process(k, total, true));
        attempt(@() process(k, total, false));
    end
    wait(device);

    attempt(@() cuemu.CUDAKernel('chunks.ptx', source, 'turn'));
    attempt(@() setConstantMemory(k, 'chunk_length', 1500));
    attempt(@() feval(k, 1));
    k.GridSize = 0;
    attempt(@() feval(k, [], []));

    k = cuemu.CUDAKernel(strrep(source, '.cu', '.ptx'), 'double2 *, const bool *, long long *, int', 'left');
    k.ThreadBlockSize = 4;
    [z, count] = feval(k, [1 2; 3 4i], [true false; true true], int64(2)^60, 3);
    fprintf('%s %d %s\n', mat2str(z), count - int64(2)^60, strjoin(k.ArgumentTypes, ', '));
    attempt(@() feval(k, 1, true, 0, 1.5));
end

% The last chunk is short, or empty when the total is a multiple of the full length.
function process(k, total, is_fixed)
    full = 1500;
    samples = mod(0:2 * full - 1, 13);
    signal = gpuArray(single(samples));
    setConstantMemory(k, 'chunk_length', int32(full));
    for start = 0:full:total
        count = min(full, total - start);
        setConstantMemory(k, 'chunk_start', single(start));
        if is_fixed
            setConstantMemory(k, 'chunk_length', int32(count));
        end
        image = gather(feval(k, gpuArray.zeros(count, 6, 'single'), signal));
        assert(isa(image, 'single') && isequal(image, samples(start + 1:start + count)' + (0:5)));
        fprintf('chunk at %d: %s\n', start, mat2str(size(image)));
    end
end

function attempt(action)
    try
        action();
    catch problem
        fprintf('%s: %s\n', problem.identifier, strtok(problem.message, char(10)));
    end
end
