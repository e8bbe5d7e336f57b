"""Makes LanceDB cheaper to import: that is a tenth of all the work of a first build.

It brings a client for remote catalogs, which Satori never uses, and compiles a validator for each of that client's
types and methods. The types' are put off until something asks for them, and the methods get none.
"""

import gc
import importlib


def load_lance() -> None:
    """Only for a child's own process."""
    gc.disable()  # Imports make many objects and no garbage.
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True
    validate_call = pydantic.validate_call
    vars(pydantic)["validate_call"] = lambda method: method
    try:
        importlib.import_module("satori.store.lance")
    finally:
        vars(pydantic)["validate_call"] = validate_call
    gc.freeze()
    gc.enable()
