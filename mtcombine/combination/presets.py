"""The named settings in `moses_configs`."""

import configparser
import functools
from dataclasses import dataclass
from pathlib import Path

import moses_configs
from mtcombine.runtime.errors import MtcombineError

CONFIGS = Path(moses_configs.__file__).parent


@dataclass(frozen=True)
class Preset:
    """`moses_configs/presets.ini` explains the fields."""

    name: str
    method: str
    unit: str
    features: tuple[str, ...]
    distortion_limit: int

    @property
    def is_consensus(self) -> bool:
        return self.method == "consensus"


def load_preset(name: str) -> Preset:
    presets = _read("presets.ini")
    if name not in presets.sections():
        raise MtcombineError(f"there is no preset {name!r}; choose from {', '.join(presets.sections())}")
    fields = presets[name]
    features = tuple(fields["features"].split())
    return Preset(name, fields["method"], fields["unit"], features, int(fields["distortion-limit"]))


def weights_section(preset: Preset) -> str:
    """Presets that differ only in reordering share their untuned weights."""
    return " ".join([preset.unit, *preset.features])


def paraphrase_weights(*sections: str) -> dict[str, float]:
    """The untuned weights in some sections of `moses_configs/paraphrase-weights.ini`."""
    parser = _read("paraphrase-weights.ini")
    return {name: float(weight) for section in sections for name, weight in parser[section].items()}


@functools.cache
def _read(name: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser()
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read(CONFIGS / name, encoding="utf-8")
    return parser
