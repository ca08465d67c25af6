"""What each tool's header says about the columns below it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import filterfalse

from pymdl.errors import InputError
from pymdl.tables import ids, lineages
from pymdl.tables.orientation import FEATURE_COLUMNS, Axis, Hints
from pymdl.tables.scales import scale_in_corner
from pymdl.tables.sheets import Sheet, is_number, key
from pymdl.tables.taxonomy import LINEAGE_COLUMNS, lineage_columns

HEADER_MARKS = {*FEATURE_COLUMNS, *ids.SAMPLE_COLUMNS, "id", "name", "index", "numotus", "taxlevel"}

_HUMANN_CORNER = re.compile(r"(#|X\.\.) ?(gene.family|pathway|reaction)", re.IGNORECASE)
_DEFAULT_SAMPLE = re.compile(r"metaphlan\d?analysis|relativeabundance|abundance|counts?|unnamedsample")
_FAILED_NUMBER = re.compile(r"n/?a|nan|-?inf|#.*|[^a-z]*", re.IGNORECASE)
_TEXT_COLUMN = re.compile(
    r"name|note|remark|comment|descr|annot|categor|rank|level|tax|lineage|genus|species|"
    r"label|class|group|diagnos|disease|study|subject",
    re.IGNORECASE,
)
_ID_COLUMNS = {"ncbitaxid", "taxid", "taxonomyid", "cladetaxid", "otuid", "asvid", "featureid"}
_NEVER_NUMBERS = {"description", "sequence", "seq"}
_ANNOTATIONS = {*_ID_COLUMNS, *_NEVER_NUMBERS, "taxon", "kingdom", "superkingdom", "confidence"}
# Best first: those that say how much of a sample is this genome.
_COVERM_METRICS = (
    "Relative Abundance (%)",
    "RPKM",
    "TPM",
    "Read Count",
    "Trimmed Mean",
    "Mean",
    "Reads per base",
)
_COVERM_OTHERS = ("Covered Fraction", "Covered Bases", "Variance", "Length", "ANIr")
# By their words alone, since R and spreadsheets rewrite the spaces and brackets.
_COVERM_COLUMNS = {
    metric: re.compile(
        r"(?:(.+?)[ ._])??" + "[ ._]".join(re.findall(r"\w+", metric)) + r"[\W_]*", re.IGNORECASE
    )
    for metric in (*_COVERM_METRICS, *_COVERM_OTHERS)
}


@dataclass
class Layout:
    names: int  # the column that names each row
    values: dict[int, str]  # the columns of numbers, and what each is called
    samples_in: Axis | None = "columns"
    scale: str | None = None
    lineage: list[int | None] = field(default_factory=list)  # one column of lineages, or one per rank
    level: int | None = None  # the column that gives the rank of each row's name
    sample: int | None = None  # in a table with a row for each sample and feature
    cutoff: int | None = None  # mothur's OTU definition, of which there must be one
    ignored: list[int] = field(default_factory=list)  # unknown columns, taken for text
    tool: str = ""


def find_layout(sheet: Sheet, hints: Hints) -> Layout:
    keys = [key(name) for name in sheet.header]
    for recognise in (_metaphlan_profile, _bracken, _mothur, _coverm, _picrust_contributions, _barplot):
        if layout := recognise(sheet, keys, hints):
            return layout
    return _plain(sheet, keys, hints)


def _metaphlan_profile(sheet: Sheet, keys: list[str], hints: Hints) -> Layout | None:
    if "cladename" not in keys or "relativeabundance" not in keys:
        return None
    given = [row[1] for row in sheet.preamble if key(row[0]) == "sampleid" and len(row) > 1 and row[1]]
    sample = _sample_name(given[0] if given else "", hints)
    return Layout(keys.index("cladename"), {keys.index("relativeabundance"): sample}, scale="composition")


def _bracken(sheet: Sheet, keys: list[str], hints: Hints) -> Layout | None:
    if not {"name", "taxonomyid", "taxonomylvl"} <= set(keys):
        return None
    if "newestreads" in keys:
        values = {keys.index("newestreads"): hints.sample_name}
    else:
        values = _ending_in(sheet, "_num") or _ending_in(sheet, "_frac")
        values = values or _other_columns(
            sheet, {keys.index(k) for k in ("name", "taxonomyid", "taxonomylvl")}
        )
    return Layout(keys.index("name"), values, scale="composition", level=keys.index("taxonomylvl"))


def _mothur(sheet: Sheet, keys: list[str], hints: Hints) -> Layout | None:
    if any(row[0].startswith("#Compressed Format") for row in sheet.preamble):
        raise InputError(f"{sheet.name} is a compressed mothur count table. Give the .shared file instead.")
    if keys[:2] == ["taxlevel", "rankid"]:
        values = _other_columns(sheet, set(range(5))) or {4: hints.sample_name}
        return Layout(2, values, scale="composition", level=0, tool="mothur summary")
    counter = next((name for name in keys if re.fullmatch("num(otus|asvs|phylos|phylotypes)", name)), None)
    if "group" not in keys or not counter:
        return None
    cutoff = keys.index("label") if "label" in keys else None
    values = _other_columns(sheet, {keys.index("group"), keys.index(counter), cutoff})
    return Layout(keys.index("group"), values, "rows", "composition", cutoff=cutoff)


def _coverm(sheet: Sheet, keys: list[str], hints: Hints) -> Layout | None:
    is_long = keys[:2] in (["sample", "genome"], ["sample", "contig"])
    names = next((column for column, name in enumerate(keys) if name in ("genome", "contig")), None)
    if names is None:
        return None
    found = {
        column: measure for column, name in enumerate(sheet.header) if (measure := _coverm_measure(name))
    }
    for metric in _COVERM_METRICS:
        scale = "rpkm" if metric == "RPKM" else "composition"
        tool = "coverm" if metric == _COVERM_METRICS[0] else "coverm without unmapped"
        values = {column: sample for column, (sample, name) in found.items() if name == metric}
        if is_long and list(values.values()) == [""]:
            layout = Layout(1, dict.fromkeys(values, metric), scale=scale, sample=0, tool=tool)
        elif values and all(values.values()):
            layout = Layout(names, values, scale=scale, tool=tool)
        else:
            continue
        _check_coverm_columns(sheet, found, metric, range(names + 1))
        return layout
    return None


def _coverm_measure(name: str) -> tuple[str, str] | None:
    """The sample, if the column names one, and the metric."""
    for metric, pattern in _COVERM_COLUMNS.items():
        if match := pattern.fullmatch(name):
            return match[1] or "", metric
    return None


def _check_coverm_columns(
    sheet: Sheet, found: dict[int, tuple[str, str]], metric: str, names: Collection[int]
) -> None:
    """One metric is read, so a column that is passed over must not be a sample, or a better metric."""
    read = {sample for sample, name in found.values() if name == metric}
    for column, name in _other_columns(sheet, names).items():
        is_known = column in found and found[column][0] in (*read, "")
        if name and not is_known and any(map(is_number, _cells(sheet, column))):
            raise InputError(
                f"{sheet.name} looks like CoverM's table of {metric}, but its column {name!r} does not fit. "
                "Rename or remove it; if this is a plain table, call its column of names feature."
            )


def _cells(sheet: Sheet, column: int) -> list[str]:
    return [row[column] for row in sheet.first_rows if column < len(row)]


def _picrust_contributions(sheet: Sheet, keys: list[str], hints: Hints) -> Layout | None:
    if keys[:2] != ["sample", "function"] or "taxonfunctionabun" not in keys:
        return None
    return Layout(1, {keys.index("taxonfunctionabun"): "taxon_function_abun"}, scale="composition", sample=0)


def _barplot(sheet: Sheet, keys: list[str], hints: Hints) -> Layout | None:
    """QIIME 2 puts the metadata after the taxa, and a numeric column of it must not pass for a taxon."""
    taxa = [lineages.is_lineage(name) for name in sheet.header]
    if keys[0] != "index" or not any(taxa):
        return None
    values = {
        column: name
        for column, name in enumerate(sheet.header)
        if taxa[column] or (name and lineages.is_top_level(name))
    }
    return Layout(0, values, "rows", "composition")


def _plain(sheet: Sheet, keys: list[str], hints: Hints) -> Layout:
    """Any table with a name for each row and each column; some tools are known by the first cell."""
    rows = [row for row in sheet.first_rows if not row[0].startswith("#")] or sheet.first_rows
    is_text = [_is_text(row[column] for row in rows if column < len(row)) for column in range(len(keys))]
    names = _names_column(sheet, keys, is_text, hints)
    layout = Layout(names, {}, samples_in=None)
    corner = sheet.header[names]

    described = {names} | ({0} if not keys[0] else set())
    # Beside sample ids, columns called Class and Species describe the host.
    rows_are_samples = (
        hints.samples_in == "rows"
        or (keys[names] in ids.SAMPLE_COLUMNS and not corner.startswith("#"))
        or (hints.samples.issuperset(_cells(sheet, names)) and hints.samples.isdisjoint(sheet.header))
    )
    if not rows_are_samples and (found := lineage_columns(sheet.header, rows, skip=names)):
        layout.lineage, layout.samples_in = found, "columns"
        described |= {column for column in found if column is not None}
    is_stratified = keys[names] in ("function", "pathway") and {"sequence", "seq", "taxon"} & set(keys)
    # PICRUSt2 may number its sequences, and a classifier says how sure it is of each taxon.
    numeric_annotations = _ID_COLUMNS | ({"sequence", "seq", "taxon"} if is_stratified else set())
    if {*LINEAGE_COLUMNS, *lineages.LEVELS} & set(keys) or any(
        map(lineages.is_lineage, _cells(sheet, names))
    ):
        numeric_annotations.add("confidence")
    for column, name in enumerate(sheet.header):
        if column in described or name in hints.samples:
            continue
        if keys[column] in _ANNOTATIONS:
            if keys[column] in numeric_annotations or _describes(sheet, column, hints):
                described.add(column)
        # A column of "ND" may be a failed sample, unless its name or the metadata says that it is none.
        elif (is_text[column] and (hints.samples or _TEXT_COLUMN.search(name))) or not (
            name or any(row[column : column + 1] > [""] for row in rows)
        ):
            layout.ignored.append(column)
    layout.values = _other_columns(sheet, {*described, *layout.ignored})

    if own := scale_in_corner(corner):
        layout.samples_in, layout.scale = "columns", own
    elif _HUMANN_CORNER.match(corner):
        layout.samples_in, layout.tool = "columns", "humann"
        layout.scale = None if _ending_in(sheet, "_Coverage") else "composition"
    elif keys[names] in ("motu", "consensustaxonomy"):
        layout.samples_in, layout.scale, layout.tool = "columns", "composition", "motus"
    elif is_stratified:
        layout.samples_in, layout.tool = "columns", "picrust2 stratified"
    is_picrust = corner == "function" or (corner == "pathway" and "description" in keys)
    if is_picrust or any(row[0].startswith("#mpa_") for row in sheet.preamble):
        layout.scale = "composition"
    if len(layout.values) == 1 and _DEFAULT_SAMPLE.fullmatch(key(*layout.values.values())):
        layout.values = {column: _sample_name(name, hints) for column, name in layout.values.items()}
        layout.samples_in = "columns"
    return layout


def _describes(sheet: Sheet, column: int, hints: Hints) -> bool:
    """Whether a column that is named like an annotation is one, and not a sample."""
    name, cells = sheet.header[column], _cells(sheet, column)
    if not any(map(is_number, cells)) or _is_text(filterfalse(is_number, cells)):
        return True
    if key(name) in _NEVER_NUMBERS:
        return False
    if not hints.samples:
        raise InputError(
            f"{sheet.name}: the column {name!r} holds numbers, which may describe the rows or be a sample. "
            "Remove the column, or rename it if it is a sample."
        )
    return True


def _names_column(sheet: Sheet, keys: list[str], is_text: list[bool], hints: Hints) -> int:
    if is_text[0] or keys[0] in HEADER_MARKS:
        return 0
    if keys[0] in ("", "x", "unnamed:0"):  # row numbers, from R or pandas
        if len(keys) <= 2:
            return 0
        numbers, texts = _cells(sheet, 0), _cells(sheet, 1)
        are_ids = any(all(cell in known for cell in numbers) for known in (hints.samples, hints.features))
        names_rows = is_text[1] and not (are_ids or ids.repeated(texts) or keys[1] in _ANNOTATIONS)
        return int(names_rows or keys[1] in HEADER_MARKS or scale_in_corner(sheet.header[1]) is not None)
    named = (
        column for column, name in enumerate(keys) if name in HEADER_MARKS - {"taxonomy", *lineages.LEVELS}
    )
    return next(named, len(keys) - 1 if is_text[-1] and not keys[-1] else 0)


def _is_text(cells: Iterable[str]) -> bool:
    has_text = False
    for cell in cells:
        if is_number(cell):
            return False
        has_text = has_text or not _FAILED_NUMBER.fullmatch(cell)
    return has_text


def _sample_name(given: str, hints: Hints) -> str:
    is_default = not given or _DEFAULT_SAMPLE.fullmatch(key(given))
    return hints.sample_name if is_default and given not in hints.samples else given


def _ending_in(sheet: Sheet, suffix: str) -> dict[int, str]:
    ending = suffix.lower().replace("_", " ")
    return {
        column: name[: -len(suffix)]
        for column, name in enumerate(sheet.header)
        if name.lower().replace("_", " ").endswith(ending)
    }


def _other_columns(sheet: Sheet, taken: Collection[int | None]) -> dict[int, str]:
    return {column: name for column, name in enumerate(sheet.header) if column not in taken}
