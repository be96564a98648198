"""Models for the virtual Mac, written without the agent's help."""
from support.stand_ins import core_ml, driver


def save(folder, files):
    text, weights = files
    (folder / "weights").mkdir(parents=True)
    (folder / "model.mil").write_text(text)
    (folder / "weights" / "weight.bin").write_bytes(weights)
    (folder / "coremldata.bin").touch()
    return folder


def package(folder, files, **described):
    text, weights = files
    core_ml.write_package(folder, core_ml.specification(text, **described), weights)
    return folder


def conv(parent, cout, cin):
    return save(parent / f"conv {cout}x{cin}.mlmodelc", driver.plain(cout, cin))


def two_functions(cout, cin, first, second):
    """The files of a convolution, and of a running sum that is kept in a state."""
    mil = driver.Mil()
    mil.function({"x": cin}, [mil.conv("x", mil.weight(cout, cin), cout)], first)
    vector = [1, 2, 1, 1]
    total = mil.add(vector, "add", x=mil.add(vector, "read_state", input="memory"), y="z")
    mil.add(None, "write_state", input="memory", data=total)
    state = f"state<{mil.type('fp16', *vector)}>"
    return mil.function({"z": 2, "memory": state}, [total], second).files()


def uncompilable(parent):
    folder = conv(parent, 8, 8)
    text = folder / "model.mil"
    text.write_text(text.read_text().replace("conv(", "cumsum("))
    return folder
