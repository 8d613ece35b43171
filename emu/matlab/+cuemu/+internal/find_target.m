function [words, name] = find_target(ptx, cu, name, folder)
    % The words that give cuemu the kernel's code, and the name to find it by there. Each of `ptx`
    % and `cu` is a file's name or its text. Text is written to the folder.
    [beside, stem, ending] = fileparts(ptx);
    if any(ptx == char(10))
        ptx = write_text(folder, 'kernel.ptx', ptx);
        ending = '.ptx';
    end
    if ~isempty(strfind(cu, '__global__')) %#ok<STREMP>
        cu = write_text(folder, 'kernel.cu', cu);
    end
    is_prototype = isempty(regexp(cu, '\.\w+$', 'once'));
    own_source = fullfile(beside, [stem, strrep(ending, '.ptx', '.cu')]);
    if isempty(cu) && ~isempty(cuemu.internal.find_file(own_source))
        [cu, is_prototype] = deal(own_source, false);
    end
    ptx_file = '';
    if strcmpi(ending, '.ptx')
        ptx_file = cuemu.internal.find_file(ptx);
    end
    if isempty(ptx_file)
        if is_prototype
            cu = own_source;
        end
        words = {readable(cu, sprintf('There is no PTX file %s, and no source %s.', ptx, cu))};
        return;
    end
    name = choose_entry(ptx_file, name);
    if is_prototype
        cu = write_text(folder, 'prototype.cu', declaration(name, cu));
    end
    words = {ptx_file, '--prototype', readable(cu, sprintf('Cannot read %s.', cu))};
end

function file = readable(name, complaint)
    file = cuemu.internal.find_file(name);
    if isempty(file)
        error('cuemu:usage', '%s', complaint);
    end
end

function file = write_text(folder, name, text)
    file = fullfile(folder, name);
    cuemu.internal.write_bytes(file, unicode2native(text, 'UTF-8'));
end

% Only the chosen kernel is compiled, so the choice cannot wait for `cuemu info`.
function symbol = choose_entry(file, name)
    stream = fopen(file, 'r');
    bytes = fread(stream, [1 Inf], '*uint8');
    fclose(stream);
    text = regexprep(char(bytes(bytes < 128)), '//[^\n]*|/\*.*?\*/', ' ');
    symbols = regexp(text, '(?<=\.entry)\s+[\w$%]+', 'match');
    symbols = unique(strtrim(symbols), 'stable');
    if isempty(symbols) || any(name == '<')
        symbol = name;
        return;
    end
    whole = sprintf('_Z%d%s', numel(name), name);
    is_named = strcmp(symbols, name) | strncmp(symbols, whole, numel(whole));
    symbol = symbols{cuemu.internal.choose_kernel(symbols, is_named, name)};
end

% A prototype may use the types of MATLAB's tmwtypes.h.
function text = declaration(name, parameters)
    aliases = {'int8_t int8_T', 'uint8_t uint8_T', 'int16_t int16_T', 'uint16_t uint16_T', ...
               'int32_t int32_T', 'uint32_t uint32_T', 'int64_t int64_T', 'uint64_t uint64_T', ...
               'float real32_T', 'double real64_T', 'double real_T', 'bool boolean_T', ...
               'size_t mwSize', 'size_t mwIndex', 'ptrdiff_t mwSignedIndex'};
    text = [sprintf('#include <stddef.h>\n#include <stdint.h>\n'), ...
            sprintf('typedef %s;\n', aliases{:}), ...
            sprintf('extern "C" __global__ void %s(%s);\n', name, parameters)];
end
