# Each board's memory and its files under boards/. QEMU's boards also name their SysTick's clock.
set(emulated boards/emulated_microphone.cpp support/semihosting.cpp)
set(mps ${emulated} boards/emulated_flash.cpp)

# cochlet_board(NAME    FLASH_START FLASH_SIZE RAM_START RAM_SIZE HERTZ SOURCES...)
cochlet_board(microbit   0          256K 0x20000000 16K  16000000 ${emulated} boards/nrf_flash.cpp)
cochlet_board(mps2-an385 0          512K 0x20000000 64K  25000000 ${mps})
cochlet_board(mps2-an386 0          512K 0x20000000 64K  25000000 ${mps})
cochlet_board(mps2-an500 0          512K 0x20000000 64K  25000000 ${mps})
cochlet_board(mps2-an505 0x10000000 512K 0x38000000 64K  20000000 ${mps})
cochlet_board(mps3-an547 0          512K 0x20000000 64K  32000000 ${mps})
cochlet_board(nano33ble  0x10000    960K 0x20000000 256K 64000000 boards/nano33ble.cpp
              boards/nrf_flash.cpp)
