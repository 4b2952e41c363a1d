// Writes what the compiler's macros stand for, one to a line.
#define GPULAB_QUOTE(...) #__VA_ARGS__
#define GPULAB_TEXT(...) GPULAB_QUOTE(__VA_ARGS__)
#define GPULAB_SAY(text) at = gpulabAppend(out, at, room, text "\n");

int gpulabAppend(global char* out, int at, int room, constant char* text) {
    while (*text != 0 && at < room) {
        out[at++] = *text++;
    }
    return at;
}

// The probe adds the definition, with a GPULAB_SAY for each name.
void gpulabSayAll(global char* out, int at, int room);

kernel void macros(global char* out, int room) {
    gpulabSayAll(out, 0, room);
}
