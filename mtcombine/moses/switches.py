"""Moses' command line, where a switch and its values replace the section of moses.ini of that name."""

import re
from collections.abc import Sequence

from mtcombine.moses.config import SHORT_NAMES, MosesConfig, read_config, updated_weights
from mtcombine.runtime.errors import MtcombineError

_SWITCH = re.compile(r"--?([^\d.\s-]\S*)")  # A negative number is a value.


def config_from_switches(arguments: Sequence[str]) -> MosesConfig:
    switches = _group(arguments)
    paths = switches.pop("config", [])
    if len(paths) != 1:
        raise MtcombineError("name one configuration, as in -f moses.ini; -help lists the switches")
    config = read_config(paths[0])
    config.sections |= switches
    overwritten = " ".join(config.sections.pop("weight-overwrite", [])).split()
    try:
        config.weights = updated_weights(config.weights, overwritten)
    except ValueError as error:
        raise MtcombineError(f"-weight-overwrite: {error}") from None
    return config


def _group(arguments: Sequence[str]) -> dict[str, list[str]]:
    switches: dict[str, list[str]] = {}
    values = None
    for argument in arguments:
        if switch := _SWITCH.fullmatch(argument):
            values = switches[SHORT_NAMES.get(switch[1], switch[1])] = []
        elif values is None:
            raise MtcombineError(f"{argument!r} follows no switch; start with -f moses.ini")
        else:
            values.append(argument)
    return switches
