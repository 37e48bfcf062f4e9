int twice(int x);

kernel void control(global int *out, int n) {
    switch (n) {
        int early;
    case 1:
    case 2 ... 4:
        early = 1;
    case -1:
        break;
    default:
        if (n > 9) {
        case 7:
            n++;
        }
    }
    do {
        if (n == 1)
            continue;
        else if (n == 2)
            goto done;
        else
            n = twice(n);
    } while (n < 8);
    while (n)
    again:
        n--;
done:
    *out = ({
        int square = n * n;
        square + 1;
    });
}

int twice(int x) {
    return x + x;
}
