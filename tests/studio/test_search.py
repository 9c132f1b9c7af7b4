from tests.support.books import bring


def test_a_sentence_that_no_paragraph_has_is_answered_with_the_nearest_passages(client, book):
    bring(book, "Orla bought roast chestnuts.")
    exact, loose = (client.get("story/search", q=words) for words in ("chestnuts", "Orla was buying peanuts"))
    assert (len(exact["rows"]), exact["nearest"]) == (1, [])
    assert (loose["rows"], loose["nearest"]) == ([], [exact["rows"][0] | {"marks": [[0, 4]]}])
