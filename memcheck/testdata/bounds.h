#pragma once

#define ELEMENT(array, index) array[index]

inline int load_element(global const int *array, long index) {
  return ELEMENT(array, index); // read out of bounds of argument in, buffer
}
