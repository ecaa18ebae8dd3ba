"""From a form to its readings: a lemma with a tag, alone or in a sentence."""
