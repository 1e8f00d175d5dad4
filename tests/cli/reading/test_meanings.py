"""Each rule reads the right values from its sample, and each emitter's lines lead to the right class of cause.

The expectations and their format are in tests/meanings/.
"""
import json
import re
import shlex
import subprocess
from collections import Counter, namedtuple
from pathlib import Path

import pytest

Row = namedtuple("Row", "place rule fields")
Case = namedtuple("Case", "place log classes trigger")


def pairs(words, place):
    assert all("=" in word for word in words), f"{place}: expected KEY=VALUE, with quotes around blanks"
    return dict(word.split("=", 1) for word in words)


def read_meanings():
    rows, cases = [], []
    for path in sorted((Path(__file__).resolve().parents[2] / "meanings").glob("*.txt")):
        log = ""
        for number, line in enumerate(path.read_text().splitlines(), 1):
            place = f"{path.name}:{number}"
            if line.startswith(">"):
                log += line[2:] + "\n"
            elif line.startswith("=>"):
                _, classes, *words = shlex.split(line)
                cases.append(Case(place, log, classes.split("|"), pairs(words, place)))
                log = ""
            elif line.strip() and not line.startswith("#"):
                rule, kind, symptom, *words = shlex.split(line)
                rows.append(Row(place, rule, {"kind": kind.strip("-"), "symptom": symptom.strip("-"),
                                              **pairs(words, place)}))
        assert not log, f"{path.name}: the last case has no '=> CLASS' line"
    return rows, cases


ROWS, CASES = read_meanings()


@pytest.fixture(scope="module")
def rules(rdmadiag):
    listing = subprocess.run([rdmadiag.path.parent / "tests/unit/list_rules"], capture_output=True, check=True).stdout
    return {rule["id"]: rule for rule in map(json.loads, listing.splitlines()) if "id" in rule}


def is_spelled(value, text):
    if isinstance(value, bool):
        return text == json.dumps(value)
    if isinstance(value, int):
        return text.lower() in (str(value), hex(value))
    return text == str(value)


def differences(expected, event):
    return [f"{key} is {event.get(key, 'absent')!r}, not {text or 'absent'!r}"
            for key, text in expected.items() if not is_spelled(event.get(key, ""), text)]


def captured_keys(rule):
    named = re.findall(r"(?<!\\)\{([a-z_]+)[:=]", rule["template"]) + re.findall(r"(\w+)=", rule.get("fields", ""))
    optional = ("kind", "symptom", "meaning", "detail")
    return [key for key in rule.get("match", {}) if key in named and key not in optional]


def require_none(faults):
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_every_rule_has_one_row(rules):
    counts = Counter(row.rule for row in ROWS)
    require_none(
        [f"add to tests/meanings/ (see its README.md), reading the values off: {rule['sample']}\n"
         f"    {name} KIND SYMPTOM {' '.join(key + '=?' for key in captured_keys(rule))}"
         for name, rule in rules.items() if name not in counts]
        + [f"{row.place}: there is no rule {row.rule}" for row in ROWS if row.rule not in rules]
        + [f"{row.place}: {row.rule} has several rows" for row in ROWS if counts[row.rule] > 1])


def test_every_rule_reads_its_sample_as_its_row_says(rules):
    faults = []
    for row in (row for row in ROWS if row.rule in rules):
        rule = rules[row.rule]
        found = differences(row.fields, rule["match"]) if "match" in rule else ["its sample does not match"]
        found += [f"the row lacks {key}=" for key in captured_keys(rule) if key not in row.fields]
        if found:
            faults.append(f"{row.place}: {row.rule}: {'; '.join(found)}\n    {rule['sample']}")
    require_none(faults)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.place)
def test_lines_lead_to_their_cause(rdmadiag, case):
    incidents = rdmadiag.incidents(case.log)
    if not incidents:
        assert case.classes == ["quiet"], "no incident"
        return
    causes = [cause["class"] for cause in incidents[0]["causes"]]
    assert causes and causes[0] in case.classes, f"{incidents[0]['summary']}: {causes}"
    require_none(differences(case.trigger, incidents[0]["trigger"]))


def test_every_emitter_has_a_case(rdmadiag, rules, tmp_path):
    for case in CASES:
        if case.classes != ["quiet"]:
            (tmp_path / f"{case.place}.log").write_text(case.log)
    seen = {event["rule"] for event in rdmadiag.events("", *tmp_path.iterdir())}
    covered = {rule["set"] for name, rule in rules.items() if name in seen}
    require_none([f"add to tests/meanings/ (see its README.md) a case with a line of the rule set {name}"
                  for name in sorted({rule["set"] for rule in rules.values()} - covered)])
