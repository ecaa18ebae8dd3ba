"""Learning from raw text, with an oracle (`inquiry`) or without (`unaided`). `docs/raw-text.md` has the method."""
