#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/catch_tostring.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

int main(int argc, char** argv) {
  // Catch2 prints ten decimals, which shows a small error as 0.0.
  Catch::StringMaker<double>::precision = 17;
  return Catch::Session().run(argc, argv);
}
