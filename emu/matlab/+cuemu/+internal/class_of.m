function [name, is_complex] = class_of(typed)
    % The class that holds a parameter's or a variable's numbers; '' if there is none.
    names = struct('float32', 'single', 'float64', 'double', 'bool', 'logical', ...
                   'float16', '', 'bfloat16', '', 'float128', '');
    name = typed.dtype;
    if isfield(names, name)
        name = names.(name);
    end
    is_complex = typed.components == 2 && any(strcmp(name, {'single', 'double'}));
end
