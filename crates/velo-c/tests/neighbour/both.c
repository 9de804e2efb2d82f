// A program that links Velo and another Rust static library.

#include <velo.h>

void neighbour(void);

int main(void) {
    uint8_t pk[VELO_BIKE_L1_PUBLIC_KEY_BYTES], sk[VELO_BIKE_L1_SECRET_KEY_BYTES];
    neighbour();
    return velo_bike_l1_keypair(pk, sk);
}
