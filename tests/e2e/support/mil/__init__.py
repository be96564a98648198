"""Compiled Core ML models, written, read and computed without the agent's help.

    made = graphs.of_storage("linear", "lut-uint3", IOS18)
    before = Model(made.save(folder / "in.mlmodelc"))
    before.run("main", before.random_inputs("main"))
    comparison.splits(before, Model(folder / "out.mlmodelc"))

The operations and the weight file follow the source of apple/coremltools. Apple publishes no
grammar of the text, so that follows real files. None of them has a nested block, and neither the
parser nor the builder knows one.
"""
