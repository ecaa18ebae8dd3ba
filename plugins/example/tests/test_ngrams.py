import pytest
from meta_ngrams import NGramStrategy

import meta.testing


@pytest.mark.parametrize("check", meta.testing.learner_checks(NGramStrategy()), ids=str)
def test_keeps_the_learner_contract(check):
    check()
