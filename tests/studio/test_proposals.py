from inkgate.operations import choices
from novel_store.decisions.checks import record_decision
from novel_store.decisions.open_work import load_reading
from schemas.extraction import Assignment
from tests.support.books import bring
from tests.support.endpoint import extraction
from tests.support.stages import Stages


def test_what_the_audit_flagged_or_has_no_quote_is_not_offered_for_confirming_together(client, book, endpoint):
    left, right = "Orla had a scar on her left hand.", "Orla rubbed the scar on her right hand."
    bring(book, left, f"{right}\n\nHer eyes were grey.")
    trait = {"paragraph": 1, "subject": "Orla", "aspect": "trait", "key": "scar"}
    later = [
        trait | {"quote": right, "value": "right"},
        trait | {"paragraph": 2, "quote": "Her eyes were grey.", "key": "eyes", "value": "grey"},
        trait | {"quote": "She stood six feet tall.", "key": "height", "value": "tall"},
    ]
    first = extraction(facts=[trait | {"quote": left, "value": "left"}])
    endpoint.script("archivist", first, *2 * [extraction(facts=later)])
    with book.lock():
        assignment = Assignment(task="audit", last=2)
        record_decision(reading := load_reading(book), choices.decision(reading, "work", assignment=assignment))
    Stages(book, endpoint, "reading").run()
    page = client.get("extracted", page=1)
    assert page["doubtful"] == ["2.f1", "2.f3"] and "2.f2" in [row["ref"] for row in page["rows"]]
