gridkeel_add_test(
  layers
  SOURCES activation_facts.cpp
          checks.cpp
          cross_entropy_facts.cpp
          gradients.cpp
          huge.cpp
          loss_facts.cpp
          loss_operators.cpp
          norm_facts.cpp
          norm_operators.cpp
          operators.cpp
          quantization.cpp
          refusals.cpp
          shapes.cpp
  LIBRARIES test_tensors)
