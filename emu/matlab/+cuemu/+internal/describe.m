function [kernel, variables] = describe(source, name)
    % Compiles the source, and finds the one kernel whose name or mangled name has `name` in it.
    [folder, cleanup] = cuemu.internal.scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'info.json');
    words = {'info', source, '--json', file};
    if any(name == '<')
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
        error('cuemu:usage', '%s has no kernel.', source);
    end
    symbols = {kernels.symbol};
    matches = strcmp(symbols, name) | strcmp({kernels.name}, name);
    if ~any(matches)
        matches = isempty(name) | ~cellfun(@isempty, strfind(symbols, name));
    end
    if ~any(matches)
        error('cuemu:usage', 'No kernel has ''%s'' in its name. There are: %s.', name, ...
              strjoin(symbols, ', '));
    elseif sum(matches) > 1
        error('cuemu:usage', 'The kernel''s name is ambiguous. Give one of: %s.', ...
              strjoin(symbols(matches), ', '));
    end
    kernel = kernels(matches);
end
