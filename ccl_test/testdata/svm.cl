typedef struct Node {
  global struct Node* next;
  long value;
} Node;

// total follows a list that the host built.
kernel void total(global const Node* head, global long* sum) {
  *sum = 0;
  for (global const Node* n = head; n; n = n->next) *sum += n->value;
}

// chain links a list from the last node to the first.
kernel void chain(global Node* nodes) {
  size_t i = get_global_id(0);
  nodes[i].next = i ? nodes + i - 1 : 0;
  nodes[i].value = i * i;
}

kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }

kernel void count(volatile global int* counter) { atomic_inc(counter); }
