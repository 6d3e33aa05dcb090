"""The two ways to get an encoder: by its name, or as the one that a stored model needs."""

from pathlib import Path
from typing import TYPE_CHECKING

from mtcombine.neural.identity import Identity, fingerprint, locate
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.progress import notice

if TYPE_CHECKING:
    from mtcombine.neural.encoder import Encoder


def load_encoder(name: str) -> "Encoder":
    """`name` is a folder, or a model on the Hugging Face hub such as FacebookAI/xlm-roberta-base."""
    kind = _encoder_class()
    folder, name, revision = locate(name)
    return kind(folder, name, revision, fingerprint(folder))


def reload_encoder(identity: Identity) -> "Encoder":
    """The encoder that once had `identity`. One whose files have changed is refused."""
    kind = _encoder_class()
    if identity.revision is None and not Path(identity.name).is_dir():
        raise MtcombineError(
            f"the model needs the encoder in {identity.name}, and there is no such folder; "
            "put it back, or write its new place in the model's JSON file"
        )
    folder, name, revision = locate(identity.name, identity.revision)
    if fingerprint(folder) != identity.fingerprint:
        raise MtcombineError(
            f"the files of the encoder {name} are not those that the model was trained with; "
            f"put those back in {folder}, or train the model again"
        )
    encoder = kind(folder, name, revision, identity.fingerprint)
    if encoder.identity.precision != identity.precision:
        notice(
            f"the encoder ran in {identity.precision} for training and runs in "
            f"{encoder.identity.precision} here, so results differ a little between the two machines"
        )
    return encoder


def _encoder_class() -> "type[Encoder]":
    try:
        from mtcombine.neural.encoder import Encoder
    except ModuleNotFoundError as error:
        raise MtcombineError(
            f"an encoder needs {error.name}, which is not installed; install mtcombine with its "
            "`encoder` extra: pip install 'mtcombine[encoder]'"
        ) from error
    return Encoder
