# These checks call the conformance suite's own fixture tools, which Taskyard does not ship.
server: []
