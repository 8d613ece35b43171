classdef CUDAKernel < handle
    % CUDAKernel  A CUDA kernel that runs on the CPU under cuemu, with every check on.
    %
    %   k = cuemu.CUDAKernel(ptx, cu) and cuemu.CUDAKernel(ptx, cu, name) stand in for
    %   parallel.gpu.CUDAKernel. The PTX runs, with the types that `cu` has: a source file or a
    %   C prototype. If there is no PTX file, the source is compiled.
    %   A finding is raised as the error cuemu:finding, whose message is the report.

    properties
        ThreadBlockSize = [1 1 1];
        GridSize = [1 1 1];
        SharedMemorySize = 0;  % in bytes
        Options = {};          % more words for `cuemu run`, such as {'--cc', '3.5'}
    end

    properties (SetAccess = private)
        EntryPoint = '';
        MaxThreadsPerBlock = 1024;
        MaxNumLHSArguments = 0;
        NumRHSArguments = 0;
        ArgumentTypes = {};
    end

    properties (Access = private)
        Target = {};  % the words that give cuemu the code
        Cleanup = [];  % removes the files that were made for it
        Parameters = [];
        Variables = [];
        Constants = {};  % a row for each that has been set: its name and its bytes
    end

    methods
        function k = CUDAKernel(ptx, cu, name)
            if nargin < 2
                cu = '';
            end
            if nargin < 3
                name = '';
            end
            [folder, k.Cleanup] = cuemu.internal.scratch_folder();
            [k.Target, name] = cuemu.internal.find_target(char(ptx), char(cu), char(name), folder);
            [kernel, k.Variables] = cuemu.internal.describe(k.Target, name, folder);
            k.EntryPoint = kernel.symbol;
            k.Parameters = kernel.parameters;
            k.NumRHSArguments = numel(k.Parameters);
            if kernel.max_threads > 0
                k.MaxThreadsPerBlock = kernel.max_threads;
            end
            for i = 1:numel(k.Parameters)
                k.ArgumentTypes{i} = cuemu.internal.argument_type(k.Parameters(i));
            end
            k.MaxNumLHSArguments = sum(strncmp(k.ArgumentTypes, 'inout', 5));
        end

        function set.ThreadBlockSize(k, value)
            k.ThreadBlockSize = cuemu.internal.whole_numbers(value, 'ThreadBlockSize', 3);
        end

        function set.GridSize(k, value)
            k.GridSize = cuemu.internal.whole_numbers(value, 'GridSize', 3);
        end

        function set.SharedMemorySize(k, value)
            k.SharedMemorySize = cuemu.internal.whole_numbers(value, 'SharedMemorySize', 1);
        end

        function setConstantMemory(k, varargin)
            % setConstantMemory(k, symbol, value, ...) copies each value's bytes, unconverted, to
            % the start of that variable.
            if isempty(varargin) || mod(numel(varargin), 2) ~= 0
                error('cuemu:usage', 'setConstantMemory takes pairs of a symbol and a value.');
            end
            for i = 1:2:numel(varargin)
                symbol = char(varargin{i});
                bytes = cuemu.internal.constant_bytes(k.Variables, symbol, varargin{i + 1});
                row = 1;
                while row <= size(k.Constants, 1) && ~strcmp(k.Constants{row, 1}, symbol)
                    row = row + 1;
                end
                if row <= size(k.Constants, 1)
                    earlier = k.Constants{row, 2};
                    bytes = [bytes, earlier(numel(bytes) + 1:end)]; %#ok<AGROW>
                end
                k.Constants(row, 1:2) = {symbol, bytes};
            end
        end

        function varargout = feval(k, varargin)
            % [a, b, ...] = feval(k, ...) takes every parameter, and returns the arrays behind the
            % pointers that are not const, in order.
            if numel(varargin) ~= k.NumRHSArguments
                error('cuemu:usage', '%s takes %d arguments, not %d.', k.EntryPoint, ...
                      k.NumRHSArguments, numel(varargin));
            end
            if nargout > k.MaxNumLHSArguments
                error('cuemu:usage', '%s has %d outputs (pointers that are not const), not %d.', ...
                      k.EntryPoint, k.MaxNumLHSArguments, nargout);
            end
            [folder, cleanup] = cuemu.internal.scratch_folder(); %#ok<ASGLU>
            words = [{'run'}, k.Target, ...
                     {'--kernel', k.EntryPoint, ...
                      '--grid', sprintf('%d,%d,%d', k.GridSize), ...
                      '--block', sprintf('%d,%d,%d', k.ThreadBlockSize), ...
                      '--shmem', sprintf('%d', k.SharedMemorySize)}, k.Options(:)'];
            for i = 1:size(k.Constants, 1)
                file = fullfile(folder, sprintf('constant%d.bin', i));
                cuemu.internal.write_bytes(file, k.Constants{i, 2});
                words(end + 1:end + 2) = {'--const', [k.Constants{i, 1} '=(unsigned char)@' file]};
            end
            files = cell(size(varargin));
            for i = 1:numel(varargin)
                files{i} = fullfile(folder, sprintf('argument%d.bin', i));
                cuemu.internal.write_bytes(files{i}, ...
                                           cuemu.internal.encode(k.Parameters(i), varargin{i}));
                words(end + 1:end + 2) = {'--arg', [k.Parameters(i).name '=@' files{i}]};
            end
            outputs = find(strncmp(k.ArgumentTypes, 'inout', 5), max(nargout, 1));
            for i = outputs
                words(end + 1:end + 2) = {'--save', [k.Parameters(i).name '=' files{i}]};
            end
            cuemu.internal.launch(words, folder);
            varargout = cell(1, numel(outputs));
            for n = 1:numel(outputs)
                i = outputs(n);
                varargout{n} = cuemu.internal.decode(k.Parameters(i), files{i}, size(varargin{i}));
            end
        end

        function answer = existsOnGPU(~)
            answer = true;
        end
    end
end
