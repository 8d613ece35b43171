function index = choose_kernel(symbols, is_named, name)
    % The one kernel whose whole name this is, or else that has it in its mangled name.
    matches = is_named;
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
    index = find(matches);
end
