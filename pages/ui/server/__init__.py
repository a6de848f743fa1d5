"""What all visitors share: the cache, the turns that jobs take, and memory."""
