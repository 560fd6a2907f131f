"""`check`: a judgement on a run, with no network and no site held in memory."""
