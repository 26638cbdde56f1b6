"""The `evidence` section: what a run must be shown before it analyses the test set."""

import base64
import binascii
from typing import Annotated

from pydantic import AfterValidator, Field

from planlock.protocol.scalars import Digest, Text
from planlock.protocol.section import Section


def _parse_public_key(text: str) -> str:
    """Return the type and the blob of an SSH public key, without the comment, which usually names a user."""
    key_type, blob = [*text.split(), ""][:2]
    try:
        # RFC 4253, section 6.6: the bytes begin with the length of the type, and the type.
        is_valid = base64.b64decode(blob, validate=True)[4:].startswith(key_type.encode())
    except binascii.Error:
        is_valid = False
    if not is_valid:
        raise ValueError("This is not an SSH public key. Paste the line from the custodian's `.pub` file.")
    return f"{key_type} {blob}"


class Development(Section):
    file: Text = Field(description="A table of the subjects used to train or tune, relative to the protocol.")
    column: Text | None = Field(
        None, description="Its column of subjects. By default, the name of `data.cluster`, or else of `data.id`."
    )
    sha256: Digest | None = Field(None, description="The file's digest. `lock` fills it in.")


class Safeguards(Section):
    custodian_key: Annotated[Text, AfterValidator(_parse_public_key)] | None = Field(
        None, description="The SSH public key of the test set's custodian. `run` then needs that key's release."
    )
    data_sha256: Digest | None = Field(None, description="The test set's digest. `run` refuses any other data.")
    development: Development | None = Field(
        None, description="The subjects used in development. `run` refuses a test set that shares any."
    )
    artefacts: dict[Text, Text] = Field(
        {}, description="Each model's file, relative to the protocol. It must have that model's `sha256`."
    )
