function varargout = gather(varargin)
    % gather  Stands in for the toolbox's: the arrays are ordinary ones already.
    varargout = varargin;
end
