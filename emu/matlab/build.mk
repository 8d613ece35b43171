MATLAB_FILES := $(patsubst emu/%,$(BUILD)/share/cuemu/%,$(wildcard emu/matlab/*.m \
    emu/matlab/+cuemu/*.m emu/matlab/+cuemu/+internal/*.m))

all: $(MATLAB_FILES)

$(BUILD)/share/cuemu/matlab/%.m: emu/matlab/%.m
	@mkdir -p $(@D)
	cp $< $@
