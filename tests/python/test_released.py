"""The package, against what has been released. The files under tests/released are never edited."""

import inspect
import operator

import cudatonemap
import pytest
from conftest import ROOT, linear_light

RECORDS = sorted((ROOT / "tests/released").glob("*/python.txt"))


def parameter_words(function, kinds):
    parameters = inspect.signature(function).parameters.values()
    return [str(each.replace(annotation=each.empty)) for each in parameters if each.kind in kinds]


def keeps(promise):
    kind, name, *words = promise.split()
    if kind == "stats":
        mapper = cudatonemap.ToneMapper()
        mapper(linear_light())
        return {name, *words} <= mapper.stats.keys()
    subject = operator.attrgetter(name)(cudatonemap)
    if kind == "positional":
        return parameter_words(subject, {inspect.Parameter.POSITIONAL_OR_KEYWORD})[: len(words)] == words
    if kind == "keywords":
        kinds = {inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.VAR_KEYWORD}
        return set(words) <= set(parameter_words(subject, kinds))
    return kind == "members" and all(hasattr(subject, word) for word in words)


def test_nothing_of_any_release_is_gone_or_changed():
    promises = [line for record in RECORDS for line in record.read_text().splitlines()]
    assert len(promises) > 8
    assert [promise for promise in promises if not keeps(promise)] == []


@pytest.mark.parametrize(
    "untrue",
    ["stats nothing", "positional ToneMapper layout='hwc'", "keywords ToneMapper dtype='int8'", "members ToneMapper x"],
)
def test_a_broken_promise_is_seen(untrue):
    assert not keeps(untrue)
