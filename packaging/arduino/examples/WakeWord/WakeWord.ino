// Toggles the LED at "alexa", on a board with Arduino's PDM library, such as the Nano 33 BLE Sense.
// Make another model's header with `cochlet export`.
#include <Cochlet.h>
#include <PDM.h>

#include "wake_word.h"

static unsigned char memory[WAKE_WORD_SPOTTER_BYTES];
static cochlet_spotter* spotter;

static void on_detection(const cochlet_detection* detection, void*) {
  Serial.println(detection->name);
  digitalWrite(LED_BUILTIN, digitalRead(LED_BUILTIN) == HIGH ? LOW : HIGH);
}

void setup() {
  Serial.begin(115200);
  pinMode(LED_BUILTIN, OUTPUT);
  const cochlet_status status =
      cochlet_open(&spotter, memory, sizeof memory, wake_word, sizeof wake_word, nullptr);
  while (status != COCHLET_OK) Serial.println(cochlet_describe(status));
  PDM.begin(1, 16000);
}

void loop() {
  int16_t samples[256];
  const int bytes = PDM.read(samples, sizeof samples);
  if (bytes > 0) cochlet_push(spotter, samples, bytes / sizeof samples[0], on_detection, nullptr);
}
