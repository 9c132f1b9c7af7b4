import pytest

from activities.checks.limits import occurrences
from activities.checks.quick import quick_check
from evals.harness.cases import SHIPPED, Case, shipped_cases
from evals.harness.scoring import score_trial
from manuscripts.prose import Prose
from novel_store.book.limits import resolve_limits
from novel_store.book.setup import create_book
from schemas.errors import InkgateError
from schemas.words import language_of
from tests.support.books import make_book, snapshot
from tests.support.stages import Stages
from tests.support.trials import CAUGHT, GIVEN, HEAD, WRITTEN, make_case, make_run, write


def shipped(language, *, drafted):
    cases = [case for case in shipped_cases() if language_of(case.setup.language) == language]
    return [case for case in cases if bool(case.chapters[0].draft) == drafted]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_language_has_drafts_to_check(tmp_path, language):
    [given] = shipped(language, drafted=True)
    limits = resolve_limits(create_book(tmp_path / "book", given.setup.model_dump()), None)
    assert not [f for chapter in given.chapters for f in quick_check(given.draft(chapter), limits) if f.blocking]
    kinds = sorted(plant.kind for chapter in given.chapters for plant in chapter.plants)
    assert kinds == 6 * ["contradiction"] + 6 * ["look-alike"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_language_has_stories_to_write_whose_recalls_only_earlier_chapters_give(language):
    cases = shipped(language, drafted=False)
    assert sorted(len(case.chapters) for case in cases) == [4, 8]
    for case in cases:
        assert sum(len(chapter.recalls) for chapter in case.chapters) >= 8
        for chapter in case.chapters:
            lines = [case.setup.premise, case.setup.author_notes, *chapter.contract_for(1).lines().values()]
            told = Prose("\n".join(lines))
            assert not [r.what for r in chapter.recalls if any(occurrences(told, words) for words in r.any_of)]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('objective = "Orla gets the ferry across."', "", "chapters.0.contract: objective"),
        ("time =", "tiem = 1\ntime =", "tiem: Unknown field"),
        ('language = "en"', 'langauge = "en"', "langauge: Unknown field"),
        ('draft = "one.md"', "", "there is no draft"),
        ("one.md", "two.md", "two.md is missing"),
        ("one.md", "../ferry/one.md", "outside the case"),
        (CAUGHT, "The ferry sank.", "is in 0"),
        ("She dreamed that the ferry flew.", "lay whole", "two plants"),
        ('"look-alike"', '"twin"', "plants.2.kind"),
        (HEAD[HEAD.index("[setup]") :], "", "either"),
        ("[setup]", "[setup", "line 3"),
    ],
)
def test_a_mistake_in_a_case_is_named(tmp_path, old, new, named):
    with pytest.raises(InkgateError, match=named):
        Case(make_case(tmp_path / "ferry", (HEAD + GIVEN).replace(old, new)))


def test_a_case_is_the_same_however_it_is_saved_and_another_once_it_is_changed(tmp_path):
    first = Case(folder := make_case(tmp_path / "ferry")).sha256
    for file in folder.iterdir():
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert Case(folder).sha256 == first
    assert Case(make_case(folder, HEAD + GIVEN.replace("Dawn", "Dusk"))).sha256 != first


def test_a_case_may_go_on_from_a_whole_book_which_is_left_untouched(tmp_path, endpoint):
    Stages(book := make_book(tmp_path / "ferry/book"), endpoint).settle()
    before = snapshot(book)
    [trial] = make_run(tmp_path, ["one-prompt"], HEAD.partition("[setup]")[0] + WRITTEN).trials
    assert score_trial(write(trial, endpoint), []).chapters[0].startswith("# Chapter 2")
    assert book.text("manuscript/chapter-001.md").strip() in endpoint.prompts("one_prompt")[0]
    assert snapshot(book) == before


def test_the_manuals_example_is_a_case(tmp_path):
    manual = (SHIPPED.parents[1] / "docs/evals.md").read_text(encoding="utf-8")
    (tmp_path / "two.md").write_text("She pulled on both oars.")
    case = Case(make_case(tmp_path, manual.partition("```toml\n")[2].partition("```")[0]))
    assert [(len(chapter.plants), len(chapter.recalls)) for chapter in case.chapters] == [(0, 0), (1, 1)]
