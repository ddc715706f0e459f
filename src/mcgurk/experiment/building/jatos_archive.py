"""A study as a JATOS archive: a zip file with one folder of assets and one .jas file of properties."""

import io
import json
import uuid
import zipfile
from collections.abc import Mapping

from mcgurk.experiment.study_format import PAGE_FILE

ARCHIVE_FILE = "jatos.jzip"
_JAS_VERSION = "3"
# Prolific needs a general link. A single one can be used once in each browser.
_WORKER_TYPES = ["Jatos", "PersonalSingle", "PersonalMultiple", "GeneralSingle"]


def jatos_archive(identity: str, assets: Mapping[str, bytes], completion_url: str | None) -> bytes:
    """JATOS knows a study by its uuid, so importing a rebuilt study updates the one that is there."""
    study = uuid.UUID(identity)
    short = identity.partition("-")[0]
    folder = f"mcgurk_{short}"
    component = {
        "uuid": str(uuid.uuid5(study, "component")),
        "title": "Test",
        "htmlFilePath": PAGE_FILE,
        "reloadable": True,
        "active": True,
    }
    batch = {
        "uuid": str(uuid.uuid5(study, "batch")),
        "title": "Default",
        "active": True,
        "allowedWorkerTypes": _WORKER_TYPES,
    }
    properties = {
        "uuid": identity,
        # Participants may see this title, so it does not name the illusion.
        "title": f"Speech perception {short}",
        "description": "",
        "groupStudy": False,
        "dirName": folder,
        "endRedirectUrl": completion_url,
        "componentList": [component],
        "batchList": [batch],
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(f"{folder}.jas", json.dumps({"version": _JAS_VERSION, "data": properties}, indent=1))
        for name, asset in assets.items():
            archive.writestr(f"{folder}/{name}", asset)
    return content.getvalue()
