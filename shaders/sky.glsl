// The sky's gradient, without the sun.

const vec3 HORIZON = vec3(0.76, 0.83, 0.92);
const vec3 ZENITH = vec3(0.26, 0.48, 0.88);
const vec3 NADIR = vec3(0.52, 0.60, 0.72);

vec3 sky(vec3 direction) {
    float away = 1.0 - abs(direction.y);
    return mix(direction.y > 0.0 ? ZENITH : NADIR, HORIZON, away * away * away);
}
