import pytest

from activities.answering.gathering import Gatherer, moment_of
from inkgate.operations.answers import checked_question
from novel_store.story.index import story
from schemas.questions import Searches
from tests.support.story import OPENING, settled


@pytest.mark.parametrize("seer", ["", "Orla"])
def test_a_question_has_the_same_evidence_from_neo4j_as_from_the_index(server, book, monkeypatch, seer):
    settled(book, *OPENING)
    asked, wanted = checked_question(book, "What joins Orla to the brass key?", None, seer), Searches(searches=[])
    with story(book, moment_of(asked)) as state:
        from_index = Gatherer(book, state, asked).sources(wanted)
        monkeypatch.setattr("activities.answering.gathering.ties_in_index", None)
        assert Gatherer(book, state, asked).sources(wanted, server) == from_index != []
