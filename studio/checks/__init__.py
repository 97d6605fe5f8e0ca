"""One module per topic, each turning a task into findings and verdicts."""
