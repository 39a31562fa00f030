// It is linked with vendor.c.
void multiply(void);

int main(void) {
  multiply();
  return 0;
}
