name: cochlet
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
