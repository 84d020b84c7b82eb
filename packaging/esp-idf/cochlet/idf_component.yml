description: A keyword spotter for microcontrollers
license: Apache-2.0
dependencies:
  idf: ">=5.1"
