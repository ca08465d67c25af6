"""Each tool's format in small, with totals that can be checked by hand."""

# ruff: noqa: E501

import contextlib
import json
import zipfile

import biom
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pymdl.errors import InputError
from pymdl.tables import limits, read_metadata, read_table, short_name, sum_to_rank

FAMILY = "k__Bacteria;p__P;c__C;o__O;f__F"
G1, G2 = f"{FAMILY};g__One", f"{FAMILY};g__Two"
PIPED = FAMILY.replace(";", "|")

METAPHLAN = {
    "UNCLASSIFIED": 20,
    **{"|".join(PIPED.split("|")[:depth]): 80 for depth in range(1, 6)},
    f"{PIPED}|g__One": 50,
    f"{PIPED}|g__Two": 30,
    f"{PIPED}|g__One|s__One_a": 45.5,
    f"{PIPED}|g__Two|s__Two_a": 30,
    f"{PIPED}|g__One|s__One_a|t__SGB1": 45.5,
}
METAPHLAN_OWN = {"unclassified": 20, G1: 4.5, f"{G1};s__One_a": 45.5, f"{G2};s__Two_a": 30}

KRAKEN = """\
 10.00\t10\t10\tU\t0\tunclassified
 90.00\t90\t2\tR\t1\troot
 88.00\t88\t0\tR1\t131567\t  cellular organisms
 88.00\t88\t3\tD\t2\t    Bacteria
 85.00\t85\t5\tD1\t1783272\t      Terrabacteria group
 80.00\t80\t0\tP\t1239\t        Bacillota
 70.00\t70\t10\tG\t1301\t          Streptococcus
 60.00\t60\t45\tS\t1307\t            Streptococcus sp. X(2019)
 15.00\t15\t15\tS1\t1308\t              Streptococcus sp. X(2019) a
 10.00\t10\t10\tS\t99\t          gut bacterium
"""
STREP = "k__Bacteria;p__Bacillota;c__;o__;f__;g__Streptococcus"
KRAKEN_OWN = {
    "unclassified": 12,
    "k__Bacteria": 8,
    STREP: 10,
    f"{STREP};s__Streptococcus sp. X(2019)": 60,
    "k__Bacteria;p__Bacillota;c__;o__;f__;g__;s__gut bacterium": 10,
}


@pytest.mark.parametrize(
    ("header", "row", "sample"),
    [
        ("#SampleID\tMetaphlan2_Analysis\n", "{}\t{}\n", "A"),
        ("", "{}\t{}\n", "A"),
        (
            "#mpa_v30\n#SampleID\tMetaphlan_Analysis\n#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n",
            "{}\t2|1\t{}\t\n",
            "A",
        ),
        (
            "#mpa_v30\n#SampleID\tgut7\n#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n",
            "{}\t2\t{}\n",
            "gut7",
        ),
        (
            "#mpa_vJan21\n#clade_name\tclade_taxid\trelative_abundance\tcoverage\testimated_number_of_reads_from_the_clade\n",
            "{}\t2\t{}\t-\t99\n",
            "A",
        ),
        ("#mpa_v30\nclade_name\tNCBI_tax_id\tB\n", "{}\t2\t{}\n", "B"),
        ("ID\tB\n#SampleID\tMetaphlan2_Analysis\n", "{}\t{}\n", "B"),
        ("#Classification\tB\n", "{}\t{}\n", "B"),
    ],
)
def test_metaphlan(save, cells, header, row, sample):
    path = save(header + "".join(row.format(*item) for item in METAPHLAN.items()), "A.txt")
    assert cells(read_table(path)) == {sample: METAPHLAN_OWN}
    assert cells(read_table(path, rank="genus")) == {sample: {G1: 50, G2: 30}}
    assert cells(sum_to_rank(read_table(path), "phylum")) == {sample: {"k__Bacteria;p__P": 80}}
    assert read_table(path, rank="strain").to_numpy().tolist() == [[45.5]]


@pytest.mark.parametrize("separator", ["|", ";", "."])
def test_cumulative_frame_is_counted_once(cells, separator):
    frame = pd.DataFrame([METAPHLAN], index=["A"]).rename(columns=lambda name: name.replace("|", separator))
    assert cells(read_table(frame)) == {"A": METAPHLAN_OWN}


def test_metaphlan_sample_with_nothing_classified_merges_with_others(save, cells):
    header = "#clade_name\tNCBI_tax_id\trelative_abundance\n"
    paths = [
        save(f"{header}UNKNOWN\t-1\t100.0\n", "A.txt"),
        save(f"{header}{PIPED}|g__One\t2\t100\n", "B.txt"),
    ]
    assert cells(read_table(paths)) == {"A": {"unclassified": 100}, "B": {G1: 100}}
    assert cells(read_table(paths, rank="genus")) == {"A": {}, "B": {G1: 100}}


def test_mgnify_rows_are_exclusive(save, cells):
    path = save("""
        #SampleID ¦ ERR1 ¦ ERR2
        sk__Bacteria ¦ 100 ¦ 90
        sk__Bacteria;k__;p__P;c__C;o__O;f__F;g__One ¦ 7 ¦ 5
        sk__Bacteria;k__;p__P;c__C;o__O;f__F;g__One;s__One_a ¦ 3 ¦ 0
        sk__Eukaryota;k__Fungi ¦ 1 ¦ 0
        sk__Eukaryota ¦ 1 ¦ 0
    """)
    assert read_table(path).sum(axis=1).tolist() == [112, 95]
    assert cells(read_table(path, rank="genus")) == {"ERR1": {G1: 10}, "ERR2": {G1: 5}}


def with_minimizers(report):
    rows = [line.split("\t") for line in report.splitlines()]
    return "".join("\t".join([*row[:3], "500", "400", *row[3:]]) + "\n" for row in rows)


@pytest.mark.parametrize("report", [KRAKEN, KRAKEN.replace("\tD\t", "\tR2\t"), with_minimizers(KRAKEN)])
def test_kraken(save, cells, report):
    table = read_table(save(report.encode(), "A.k2report"))
    assert cells(table) == {"A": KRAKEN_OWN}
    assert cells(read_table(table)) == {"A": KRAKEN_OWN}
    assert cells(sum_to_rank(table, "genus")) == {"A": {STREP: 70}}


def test_combined_kraken_reports(save, cells):
    rows = [line.split("\t") for line in KRAKEN.splitlines()]
    text = "#Number of Samples: 2\n#S1\tout/A.kreport\n#S2\tout/B.kreport\n"
    text += "#perc\ttot_all\ttot_lvl\t1_all\t1_lvl\t2_all\t2_lvl\tlvl_type\ttaxid\tname\n"
    text += "".join("\t".join([*row[:3], "0", "0", *row[1:]]) + "\n" for row in rows)
    assert cells(read_table(save(text.encode()), samples=["A", "B"])) == {"A": {}, "B": KRAKEN_OWN}


def test_cut_off_kraken_report(save):
    with pytest.raises(InputError, match="lacks the rows of 70 reads"):
        read_table(save("".join(KRAKEN.splitlines(keepends=True)[:7]).encode()))


def test_kraken_report_that_lost_its_indentation(save):
    with pytest.raises(InputError, match="indentation"):
        read_table(save(KRAKEN.replace("  ", "").encode()))


def test_kraken_reads_with_thousands_points(save):
    with pytest.raises(InputError, match="row unclassified: the reads are not a whole number"):
        read_table(save(KRAKEN.replace("10\t10\tU", "1.010\t1.010\tU").encode()))


def test_kraken_in_metaphlan_style_does_not_count_a_kingdom_twice(save, cells):
    path = save("d__Eukaryota\t10\nd__Eukaryota|k__Fungi\t8\nd__Eukaryota|k__Fungi|p__P\t5\n", "A.mpa")
    assert cells(read_table(path)) == {"A": {"k__Eukaryota": 5, "k__Eukaryota;p__P": 5}}


def test_bracken_files_in_a_folder_each(save, cells):
    header = "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\tnew_est_reads\tfraction_total_reads\n"
    paths = [
        save(f"{header}Blautia\t1\tG\t5\t2\t7\t1.0\n", "A/bracken.tsv"),
        save(f"{header}Dorea\t2\tG\t1\t2\t3\t1.0\n", "B/bracken.tsv"),
    ]
    assert cells(read_table(paths, rank="genus")) == {"A": {"g__Blautia": 7}, "B": {"g__Dorea": 3}}
    with pytest.raises(InputError, match="no taxon at the rank species"):
        read_table(paths, rank="species")


def test_humann_counts_totals_and_not_strata(save, cells):
    table = read_table(save("""
        # Pathway ¦ A_Abundance
        UNMAPPED ¦ 50
        PWY-1: sugar, and "more" ¦ 9.5
        PWY-1: sugar, and "more"|g__One.s__One_a ¦ 6
        PWY-1: sugar, and "more"|unclassified ¦ 2
    """), samples=["A"])  # fmt: skip
    assert cells(table) == {"A": {"UNMAPPED": 50, "PWY-1": 9.5}}
    assert table.attrs["scale"] == "composition"


@pytest.mark.parametrize(
    "text",
    [
        "function\tdescription\tA\nK00001\ta; b, c\t3.5\nK00002\tnot_found\t1\n",
        "function\tsequence\tA\nK00001\t17\t3\nK00001\t18\t0.5\nK00002\t17\t1\n",
        "sample\tfunction\ttaxon\ttaxon_abun\ttaxon_function_abun\nA\tK00001\tx\t1\t3\nA\tK00001\ty\t1\t0.5\nA\tK00002\tx\t1\t1\n",
    ],
)
def test_picrust2(save, cells, text):
    assert cells(read_table(save(text))) == {"A": {"K00001": 3.5, "K00002": 1}}


@pytest.mark.parametrize(
    ("text", "expected", "scale"),
    [
        (
            "Genome\tA Mean\tA Relative Abundance (%)\nunmapped\tNA\t60\nbin1\t2\t40\n",
            {"unmapped": 60, "bin1": 40},
            "composition",
        ),
        ("Genome\tA Mean\tA RPKM\nunmapped\tNA\tNA\nbin1\t2\t7.5\n", {"bin1": 7.5}, "rpkm"),
        ("Genome\tA Trimmed Mean\nbin1\t2.5\n", {"bin1": 2.5}, "composition"),
        (
            "Sample\tGenome\tRelative Abundance (%)\nA\tunmapped\t60\nA\tbin1\t40\n",
            {"unmapped": 60, "bin1": 40},
            "composition",
        ),
    ],
)
def test_coverm(save, cells, text, expected, scale):
    table = read_table(save(text))
    assert (cells(table), table.attrs["scale"]) == ({"A": expected}, scale)


def test_motus_that_share_a_name_stay_apart(save, cells):
    path = save(f"""
        # git tag version 3.0.3
        # call: motus merge
        #mOTU ¦ consensus_taxonomy ¦ A ¦ B
        ref_mOTU_v3_1 ¦ {PIPED}|g__One|s__One sp. ¦ 1 ¦ 0
        ref_mOTU_v3_2 ¦ {PIPED}|g__One|s__One sp. ¦ 2 ¦ 0
        unassigned ¦ unassigned ¦ 0 ¦ 4
    """)
    assert list(map(short_name, read_table(path))) == [
        "One sp. [ref_mOTU_v3_1]",
        "One sp. [ref_mOTU_v3_2]",
        "unclassified",
    ]
    assert cells(read_table(path, rank="genus")) == {"A": {G1: 3}, "B": {}}


def test_mothur(save, cells):
    shared = "label\tGroup\tnumOtus\tOtu01\tOtu02\t\n0.03\t007\t2\t5\t6\t\n"
    taxonomy = save("""
        OTU ¦ Size ¦ Taxonomy
        Otu001 ¦ 5 ¦ Bacteria(100);"P"(100);C(99);O(99);F(98);One(80);
        Otu002 ¦ 6 ¦ Bacteria(100);"P"(100);C(99);O(99);F(98);F_unclassified(80);
    """, "cons.taxonomy")  # fmt: skip
    assert cells(read_table(save(shared), taxonomy=taxonomy, rank="genus")) == {"007": {G1: 5}}
    assert cells(read_table(save(shared), taxonomy=taxonomy, rank="family")) == {"007": {FAMILY: 11}}
    with pytest.raises(InputError, match="several cutoffs"):
        read_table(save(shared + "0.05\t007\t1\t11\n"))


def test_mothur_summary(save, cells):
    path = save("""
        taxlevel ¦ rankID ¦ taxon ¦ daughterlevels ¦ total ¦ A ¦ B
        0 ¦ 0 ¦ Root ¦ 1 ¦ 12 ¦ 5 ¦ 7
        1 ¦ 0.1 ¦ Bacteria ¦ 2 ¦ 12 ¦ 5 ¦ 7
        2 ¦ 0.1.1 ¦ P ¦ 0 ¦ 9 ¦ 2 ¦ 7
        2 ¦ 0.1.2 ¦ Q ¦ 0 ¦ 3 ¦ 3 ¦ 0
    """)
    assert cells(read_table(path)) == {
        "A": {"k__Bacteria;p__P": 2, "k__Bacteria;p__Q": 3},
        "B": {"k__Bacteria;p__P": 7},
    }


@pytest.mark.parametrize(
    "taxonomy",
    [
        '"","Kingdom","Phylum","Class","Order","Family","Genus"\n"x","Bacteria","P","C","O","F","One"\n"y","Bacteria","P",NA,NA,NA,NA\n',
        "Kingdom\tPhylum\tClass\tOrder\tFamily\tGenus\nx\tk__Bacteria\tp__P\tc__C\to__O\tf__F\tg__One\ny\tk__Bacteria\tp__P\t\t\t\t\n",
        f"Feature ID\tTaxon\tConfidence\n#q2:types\tcategorical\tnumeric\nx\t{G1}\t0.9\ny\td__Bacteria; p__P\t1\n",
        f"x\t{G1}\t1.0\ny\tk__Bacteria;p__P\t1.0\n",
        pd.Series({"x": G1, "y": "Bacteria;P"}),
        pd.DataFrame(
            [["Bacteria", "P", "C", "O", "F", "One"], ["Bacteria", "P", *[None] * 4]],
            ["x", "y"],
            ["Domain", "Phylum", "Class", "Order", "Family", "Genus"],
        ),
    ],
)
def test_taxonomy_in_any_form_also_settles_orientation(save, cells, taxonomy):
    taxonomy = save(taxonomy, "taxonomy.txt") if isinstance(taxonomy, str) else taxonomy
    table = read_table(save('"","x","y"\n"A",1,2\n'), taxonomy=taxonomy)
    assert cells(table) == {"A": {G1: 1, "k__Bacteria;p__P": 2}}


def test_taxonomy_of_another_table_is_refused(save):
    with pytest.raises(InputError, match="2 of 2 features .* not in the taxonomy"):
        read_table(save("feature\tA\nx\t1\ny\t2\n"), taxonomy=pd.Series({"z": G1}))


def test_ranks_in_columns_beside_the_counts(save, cells):
    path = save("ASV,A,Kingdom,Phylum,B\nASV1,1,Bacteria,P,2\nASV2,3,Bacteria,P,0\nASV3,0,NA,NA,5\n")
    assert cells(read_table(path)) == {
        "A": {"k__Bacteria;p__P": 4},
        "B": {"k__Bacteria;p__P": 2, "unclassified": 5},
    }


def test_barplot_metadata_is_not_a_taxon(save, cells):
    path = save(f'index,{G1},Unassigned;__,age,site\nA,1.0,2.0,64,"gut, upper"\n')
    assert cells(read_table(path)) == {"A": {G1: 1, "unclassified": 2}}


@pytest.fixture
def biom_table():
    steps = [["Bacteria", "P", "C", "O", "F", "One"]] * 2 + [["Bacteria", "P", "", "", "F", "Two"]]
    values = np.array([[1.0, 0], [2, 3], [0, 4]])
    return biom.Table(values, ["1", "2", "3"], ["A", "B"], [{"taxonomy": step} for step in steps])


@pytest.mark.parametrize("form", ["object", "json", "json from R", "hdf5", "tsv", "qza"])
def test_biom(save, cells, tmp_path, biom_table, form):
    with h5py.File(tmp_path / "hdf5", "w") as file:
        biom_table.to_hdf5(file, "test")
    with zipfile.ZipFile(tmp_path / "qza", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("uuid/VERSION", "QIIME 2")
        archive.write(tmp_path / "hdf5", "uuid/data/feature-table.biom")
    content = json.loads(biom_table.to_json("test"))
    save(json.dumps(content), "json")
    for row in content["rows"]:
        row["metadata"] = row["metadata"]["taxonomy"]
    save(
        json.dumps(content | {"id": {}, "matrix_type": "dense", "data": [[1, 0], [2, 3], [0, 4]]}),
        "json from R",
    )
    save(biom_table.to_tsv("taxonomy", "taxonomy", "; ".join), "tsv")

    source = biom_table if form == "object" else tmp_path / form
    assert cells(read_table(source)) == {
        "A": {G1: 3},
        "B": {G1: 3, "k__Bacteria;p__P;c__;o__;f__F;g__Two": 4},
    }
    assert list(read_table(source, rank="otu")) == ["1", "2", "3"]
    if form not in ("object", "tsv"):
        with pytest.raises(InputError, match="cut off or damaged"):
            read_table(save(source.read_bytes()[: source.stat().st_size // 2], "half"))


def test_sparse_input_is_summed_before_it_is_dense(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5_000)
    notes = [{"taxonomy": ["k__Bacteria", f"p__P{otu % 2}"]} for otu in range(1000)]
    table = biom.Table(sparse.eye(1000, format="csr"), *[list(map(str, range(1000)))] * 2, notes)
    assert read_table(table, rank="phylum").sum().tolist() == [500, 500]
    with pytest.raises(InputError, match="more than 5,000 cells"):
        read_table(table, rank="otu")


@pytest.mark.parametrize(
    "spelling",
    [
        G1,
        "d__Bacteria; p__P; c__C; o__O; f__F; g__One; s__",
        "k__Bacteria|p__P|c__C|o__O|f__F|g__One",
        "k__Bacteria.p__P.c__C.o__O.f__F.g__One.__",
        "Root;k__Bacteria;p__P;c__C;o__O;f__F;g__One;Other",
        "sk__Bacteria;k__;p__P;c__C;o__O;f__F;g__One",
        "D_0__Bacteria;D_1__P;D_2__C;D_3__O;D_4__F;D_5__One;__",
        "Bacteria(100);P(100);C(99);O(99);F(97);One(88);",
        "Bacteria;P;C;O;F;One;NA",
        "d:Bacteria,p:P,c:C,o:O,f:F,g:One",
        "['k__Bacteria', 'p__P', 'c__C', 'o__O', 'f__F', 'g__One', 's__']",
    ],
)
def test_studies_merge_whatever_the_spelling(save, cells, spelling):
    paths = [save(f"id\tA\n{spelling}\t1\n", "a.tsv"), save(f"id\tB\n{G1}\t2\n{G2}\t3\n", "b.tsv")]
    assert cells(read_table(paths)) == {"A": {G1: 1}, "B": {G1: 2, G2: 3}}


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (f"feature\tA\n{G2}\t1\n", "have the same samples"),
        ("feature\tB\nASV1\t1\n", "has lineages but"),
    ],
)
def test_unlike_files_are_not_merged(save, other, message):
    with pytest.raises(InputError, match=message):
        read_table([save(f"feature\tA\n{G1}\t1\n", "a.tsv"), save(other, "b.tsv")])


def test_otus_numbered_by_each_study_are_not_merged_by_number(save, cells):
    paths = [save("otu\tA\nOTU1\t1\n", "a.tsv"), save("otu\tB\nOTU1\t2\nOTU2\t3\n", "b.tsv")]
    with pytest.raises(InputError, match="number their own OTUs"):
        read_table(paths)
    taxonomies = [pd.Series({"OTU1": G1}), pd.Series({"OTU1": G2, "OTU2": G1})]
    assert cells(read_table(paths, taxonomy=taxonomies)) == {"A": {G1: 1}, "B": {G1: 3, G2: 2}}


def test_one_name_in_two_families_and_many_uncultured():
    names = [G1, G1.replace("f__F", "f__E"), f"{FAMILY};g__uncultured", f"{FAMILY}2;g__uncultured"]
    table = read_table(pd.DataFrame([[1, 2, 3, 4]], ["A"], names))
    assert list(table) == names
    assert list(map(short_name, table)) == ["One", "One", "F uncultured", "F2 uncultured"]
    assert sum_to_rank(table, "genus").iloc[0].tolist() == [2, 1]
    assert sum_to_rank(table, "species").shape == (1, 0)


def test_names_with_semicolons_are_not_lineages():
    names = ["PC 34:1;O2", "K00001; alcohol dehydrogenase", "d_Glucose 6-phosphate"]
    frame = pd.DataFrame([[1, 2, 3]], ["A"], names)
    assert list(read_table(frame)) == names
    with pytest.raises(InputError, match="has no lineages"):
        read_table(frame, rank="genus")


def test_centred_values_are_not_added_up():
    frame = pd.DataFrame([[-1.5, 1.5]], ["A"], [G1, G2])
    assert read_table(frame, rank="genus").iloc[0].tolist() == [-1.5, 1.5]
    with pytest.raises(InputError, match="logged or centred"):
        read_table(frame, rank="family")


DAMAGEABLE = [
    KRAKEN,
    f"#mpa_v30\n#clade_name\tNCBI_tax_id\trelative_abundance\nk__Bacteria\t2\t100\n{PIPED}\t2|3\t100\n",
    "name\ttaxonomy_id\ttaxonomy_lvl\tA_num\tA_frac\nBlautia\t1\tG\t5\t1.0\n",
    "label\tGroup\tnumOtus\tOtu1\tOtu2\n0.03\tA\t2\t5\t6\n",
    "taxlevel\trankID\ttaxon\tdaughterlevels\ttotal\tA\n0\t0\tRoot\t1\t5\t5\n1\t0.1\tBacteria\t0\t5\t5\n",
    "Sample\tGenome\tRPKM\nA\tunmapped\tNA\nA\tbin1\t4\n",
    f'"","A","B","taxonomy"\n"OTU1",1,2,"{G1}"\n"OTU2",0,3,"{G2}"\n',
    "Title;;\nsample;label;x\nA;0;1,5\nB;1;2\n",
    '{"rows":[{"id":"a","metadata":{"taxonomy":["k__B"]}}],"columns":[{"id":"A"}],"data":[[0,0,1]]}',
]


@pytest.mark.parametrize("text", DAMAGEABLE, ids=range(len(DAMAGEABLE)))
def test_damage_gives_a_table_or_a_message_and_never_a_crash(save, text):
    random = np.random.default_rng(0)
    readers = [read_table, lambda path: read_table(path, rank="genus"), read_metadata]
    readers.append(lambda path: read_table(pd.DataFrame({"OTU1": [1]}), taxonomy=path))
    for _ in range(25):
        start = random.integers(len(text))
        filler = random.choice(["", "\t", "\n", '"', ",", ";", "#", " ", "-", "x"])
        path = save((text[:start] + filler + text[start + random.choice([0, 1, 5, 999]) :]).encode())
        for read in readers:
            with contextlib.suppress(InputError):
                assert len(read(path))


@pytest.mark.parametrize("name", ["Seq", "sequence", "Description"])
def test_a_sample_with_an_annotations_name_is_not_lost(tmp_path, name):
    (tmp_path / "numbers.tsv").write_text(f"feature\tA\t{name}\nx\t1\t2\ny\t3\t4\n")
    (tmp_path / "text.tsv").write_text(f"feature\tA\t{name}\nx\t1\tACGT\ny\t3\tAACC\n")
    assert read_table(tmp_path / "numbers.tsv").sum(axis=1).to_dict() == {"A": 4, name: 6}
    assert read_table(tmp_path / "text.tsv").sum(axis=1).to_dict() == {"A": 4}


@pytest.mark.parametrize("name", ["Taxon", "confidence", "superkingdom"])
def test_numbers_that_may_be_a_sample_or_an_annotation_are_not_guessed_at(tmp_path, name):
    (path := tmp_path / "table.tsv").write_text(f"feature\tA\t{name}\nx\t1\t2\ny\t3\t4\n")
    with pytest.raises(InputError, match=f"table.tsv: the column '{name}' holds numbers.*rename it"):
        read_table(path)
    assert read_table(path, samples=["A", name]).sum(axis=1).to_dict() == {"A": 4, name: 6}
    assert read_table(path, samples=["A"]).sum(axis=1).to_dict() == {"A": 4}


@pytest.mark.parametrize("first", ["Taxon", "Feature ID\tTaxon"])
def test_ids_and_the_confidence_of_a_lineage_are_no_samples(tmp_path, first):
    rows = [f"{f'o{n}\t' * ('ID' in first)}{taxon}\t0.9\t{n}\t3" for n, taxon in enumerate([G1, G2])]
    (path := tmp_path / "table.tsv").write_text("\n".join([f"{first}\tConfidence\tTax ID\tA", *rows]))
    assert read_table(path).sum(axis=1).to_dict() == {"A": 6}


def test_confidence_beside_bare_names_is_no_sample(tmp_path):
    (path := tmp_path / "table.tsv").write_text(
        "Taxon\tConfidence\tA\nSalmo trutta\t0.9\t1\nEsox lucius\t1\t2\n"
    )
    assert read_table(path).sum(axis=1).to_dict() == {"A": 3}


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_gap_does_not_make_an_annotation_of_numbers(tmp_path, gap):
    (path := tmp_path / "table.tsv").write_text(f"feature\tKingdom\tA\nx\t1\t2\ny\t{gap}\t4\n")
    with pytest.raises(InputError, match="'Kingdom' holds numbers"):
        read_table(path)
