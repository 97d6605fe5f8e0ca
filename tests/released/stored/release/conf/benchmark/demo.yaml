path: benchmarks/demo
id: "demo"
default_mode: proof
