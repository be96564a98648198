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


def uncompilable(parent):
    folder = conv(parent, 8, 8)
    text = folder / "model.mil"
    text.write_text(text.read_text().replace("conv(", "cumsum("))
    return folder
