"""Every operation. A function marked `@operation` in any module here is one, under its own name."""

import pkgutil
from importlib import import_module

from levelc.expand.expander import Operation

OPERATIONS: dict[str, Operation] = {
    name: found
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for name, found in vars(import_module(module.name)).items()
    if isinstance(found, Operation)
}
SIGNATURES = {name: operation.signature for name, operation in OPERATIONS.items()}
