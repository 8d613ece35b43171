function [kernel, variables] = describe(target, name, folder)
    % Compiles the target, which is the words that find_target gave, and finds the kernel.
    file = fullfile(folder, 'info.json');
    words = [{'info'}, target, {'--json', file}];
    if ~isempty(name) && (any(name == '<') || any(strcmp(target, '--prototype')))
        words = [words, {'--kernel', name}];
        name = '';
    end
    [status, ~, errors] = cuemu.internal.execute(words, folder);
    if status ~= 0
        error('cuemu:failed', '%s', errors);
    end
    info = jsondecode(fileread(file));
    variables = info.variables;
    kernels = info.kernels;
    if isempty(kernels)
        error('cuemu:usage', '%s has no kernel.', target{1});
    end
    is_named = strcmp({kernels.symbol}, name) | strcmp({kernels.name}, name);
    kernel = kernels(cuemu.internal.choose_kernel({kernels.symbol}, is_named, name));
end
