from collections import Counter

from support.histories import rehearse


def test_no_edit_leads_to_another_document_and_plain_moves_are_repaired(tmp_path, monkeypatch):
    total = Counter()
    for seed in range(20):
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        total += rehearse(seed)
        assert not total["wrong"], seed
    assert total["repaired"] >= 0.95 * total["plain"] > 20
