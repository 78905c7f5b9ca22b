"""A file in, a result out: the work that every interface shares."""
