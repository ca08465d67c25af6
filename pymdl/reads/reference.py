"""A reference: the contigs and the settings that give new samples the same features."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pymdl.errors import InputError
from pymdl.files import expanded, write_text
from pymdl.reads.bench import Bench
from pymdl.reads.draws import default_count, draw
from pymdl.reads.genomic import BINS, CONTIGS, SETTINGS
from pymdl.reads.job import SCRATCH
from pymdl.reads.sequences import fingerprint, key
from pymdl.reads.sheet import Sample
from pymdl.runs import Journal
from pymdl.tables.ids import some

REFERENCE_FORMAT = 1
MAIN = "reference"


@dataclass
class Reference:
    name: str  # of its folder: `reference`, or `reference_COUNT_DRAW`
    settings: dict[str, Any]
    to_assemble: list[Sample]  # empty once it is built

    @property
    def table(self) -> str:
        return self.name.replace(MAIN, "genomic", 1)

    def sources(self, samples: list[Sample]) -> set[str]:
        """The samples that it was built from; for one that is not among `samples`, others of its subject."""
        names: set[str] = set()
        for member in self.settings["samples"]:
            same = [s for s in samples if s.checksum == member["checksum"] or s.name == member["sample"]]
            names.update(s.name for s in same or [s for s in samples if s.subject == member["subject"]])
        return names


def read_settings(folder: Path) -> dict[str, Any]:
    try:
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        if settings["format"] > REFERENCE_FORMAT:
            raise InputError(
                f"{folder} was written by a newer pymdl (reference format {settings['format']}). Upgrade "
                "pymdl."
            )
        whole = settings["contigs"] == fingerprint([folder / CONTIGS]) and (folder / BINS).is_file()
    except InputError:
        raise
    except OSError, ValueError, KeyError, TypeError:
        raise InputError(
            f"{folder} is not a reference: it needs the {SETTINGS} and {CONTIGS} that `pymdl features` wrote."
        ) from None
    if not whole:
        raise InputError(f"{folder} has been changed or cut off since it was written. Copy it again.")
    return settings


def locate(given: str | os.PathLike[str]) -> Path:
    """The folder itself, or the run that holds it."""
    folder = expanded(given)
    return folder / MAIN if (folder / MAIN).is_dir() else folder


def adopt(source: Path, out: Path) -> None:
    """Copy a reference into the run's folder, which can then take more samples by itself."""
    if not (out / MAIN).exists():
        with Bench(out / SCRATCH) as bench:
            (bench.folder / MAIN).mkdir()
            for name in (CONTIGS, BINS, SETTINGS):
                shutil.copyfile(source / name, bench.folder / MAIN / name)
            bench.keep(MAIN, str(out / MAIN))
    elif read_settings(out / MAIN)["contigs"] != read_settings(source)["contigs"]:
        raise InputError(f"{out} holds the features of another reference than {source}. Name a new folder.")


def built_references(out: Path) -> list[Reference]:
    folders = sorted(path.parent for path in out.glob(f"{MAIN}*/{SETTINGS}"))
    return [Reference(folder.name, read_settings(folder), []) for folder in folders]


def check_held_out(built: list[Reference], samples: list[Sample]) -> None:
    used = set().union(*(reference.sources(samples) for reference in built))
    if barred := [sample.name for sample in samples if sample.reference is False and sample.name in used]:
        raise InputError(
            f"The sheet marks {some(barred)} false under `reference`, but this folder's contigs were built "
            "from those reads. Clear the mark, or name a new folder to draw others."
        )


def own_settings(record: dict[str, Any], built: list[Reference]) -> dict[str, Any]:
    """What a folder is bound to. Until its first tables, that is only what went into its contigs."""
    if record:
        return {**(built[0].settings if built else {}), **record["options"]}
    if not built:
        return {}
    settings = built[0].settings
    return {
        **settings,
        "databases": {name: db for name, db in settings["databases"].items() if name == "host"},
    }


def record_settings(out: Path, settings: dict[str, Any]) -> None:
    """Databases may have moved, or been added, since the contigs were chosen."""
    for reference in built_references(out):
        folder = out / reference.name
        write_text(folder / SETTINGS, json.dumps(reference.settings | settings, indent=2) + "\n")
        (folder / ".snakemake_timestamp").unlink(missing_ok=True)


def add_references(
    built: list[Reference],
    samples: list[Sample],
    counts: list[int],
    draws: int,
    common: dict[str, Any],
    journal: Journal,
) -> list[Reference]:
    """The references that are built, which never change, then those of `counts` and `draws` that are not."""
    references = {reference.name: reference for reference in built}
    if main := references.get(MAIN):
        count = len(main.settings["samples"])
        if counts and counts[0] != count:
            raise InputError(
                f"This folder's reference was built from {count} samples. To add a table from {counts[0]}, "
                f"give --reference-samples {count} {counts[0]}; or name a new folder."
            )
        counts = counts or [count]
    counts = counts or [default_count(samples)]
    for number in range(1, draws + 1):
        names = {
            count: MAIN if (count, number) == (counts[0], 1) else f"{MAIN}_{count}_{number}"
            for count in counts
        }
        wanted = {count: name for count, name in names.items() if name not in references}
        if not wanted:
            continue
        entry = f"draw {number} of seed {common['seed']}"
        earlier = [m["sample"] for r in built if r.settings["draw"] == number for m in r.settings["samples"]]
        earlier += journal[entry] if entry in journal else []
        order = draw(samples, max(wanted), common["seed"], number, list(dict.fromkeys(earlier)))
        journal[entry] = [sample.name for sample in order]
        for count, name in wanted.items():
            members = [
                {"sample": s.name, "subject": s.subject, "checksum": s.checksum} for s in order[:count]
            ]
            settings = {"format": REFERENCE_FORMAT, "draw": number, "samples": members, **common}
            settings["id"] = key(name, members, common["seed"], common["min_bin_size"])
            references[name] = Reference(name, settings, order[:count])
    return list(references.values())
